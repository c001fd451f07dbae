# Everything that the build needs, from conda-forge. See install.md.
name: irlens
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mlir=21
  - llvmdev=21
  - clangxx=21
  - lld=21
  - cmake>=3.25
  - ninja
  - ccache
  - libboost-devel
  - nlohmann_json
  - spdlog
  - cli11
  - libseccomp
  - openssl
  - zlib
  - doctest
