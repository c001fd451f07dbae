# Everything that the build needs, from conda-forge. See install.md.
name: irlens
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mlir=22
  - llvmdev=22
  - clangxx=22
  - lld=22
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
