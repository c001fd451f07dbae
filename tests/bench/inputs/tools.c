#include <string.h>

#define STB_C_LEXER_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_HERRINGBONE_WANG_TILE_IMPLEMENTATION
#define STB_HEXWAVE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
#include <stb/stb_dxt.h>
#include <stb/stb_herringbone_wang_tile.h>
#include <stb/stb_hexwave.h>
#include <stb/stb_perlin.h>
#include <stb/stb_rect_pack.h>
