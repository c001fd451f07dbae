// Further C: a codec and a formatter, with long switches and loops.
#define STB_DS_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_ds.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_sprintf.h>
#include <stb/stb_vorbis.h>
