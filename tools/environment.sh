# Sourced by ./dev. Puts the compiler and libraries on the path, installing them on first use, and
# sets `cmake_settings`. GEOSHARD_PACKAGES=apt takes Debian's packages even where there is a conda.

export GEOSHARD_CACHE=${GEOSHARD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/geoshard}
mkdir -p "$GEOSHARD_CACHE"

# Installs those of the named Debian packages that are missing.
install_from_apt() {
  local missing=() package as_root=()
  for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2> /dev/null |
      grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

use_conda() {
  local prefix=$GEOSHARD_CACHE/env wanted action=create
  wanted=$(sha256sum < environment.yml)
  if ! cmp -s "$prefix/.installed" <(echo "$wanted"); then
    echo "Installing the packages of environment.yml into $prefix" >&2
    [[ -d $prefix/conda-meta ]] && action=update
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$1" env "$action" --quiet --prefix "$prefix" --file environment.yml >&2 || exit
    echo "$wanted" > "$prefix/.installed"
  fi
  export PATH=$prefix/bin:$PATH GEOSHARD_PREFIX=$prefix GEOSHARD_ENVIRONMENT="conda $prefix"
  export PROJ_DATA=$prefix/share/proj GDAL_DATA=$prefix/share/gdal
  # The compiler is pinned here, so its warnings can be errors.
  cmake_settings+=(-DGEOSHARD_WERROR=ON -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_INSTALL_RPATH="$prefix/lib"
    -DCMAKE_C_COMPILER="$prefix/bin/gcc" -DCMAKE_CXX_COMPILER="$prefix/bin/g++")
}

use_apt() {
  local packages
  mapfile -t packages < <(grep -v '^#' tools/debian-packages.txt)
  type -P npm > /dev/null || packages+=(npm)
  install_from_apt "${packages[@]}"
  # libgdal-dev needs Boost 1.74, which cannot be installed beside 1.81. So it is only unpacked.
  local gdal=$GEOSHARD_CACHE/libgdal-dev
  if [[ ! -f $gdal/usr/include/gdal/gdal.h ]]; then
    mkdir -p "$gdal"
    (cd "$gdal" && apt-get download -qq libgdal-dev && dpkg-deb --extract ./*.deb .) >&2 || exit
  fi
  cmake_settings+=(-DGDAL_INCLUDE_DIR="$gdal/usr/include/gdal"
    -DGDAL_LIBRARY="$(dpkg-query --listfiles libgdal32 | grep '/libgdal\.so\.32$')")
  export PATH=/usr/bin:$PATH GEOSHARD_PREFIX=/usr GEOSHARD_ENVIRONMENT=apt
}

cmake_settings=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
conda=$(type -P micromamba mamba conda | head -n 1) || true
if [[ -n $conda && ${GEOSHARD_PACKAGES:-} != apt ]]; then
  use_conda "$conda"
elif type -P apt-get > /dev/null; then
  use_apt
else
  echo "error: found neither micromamba, mamba, conda nor apt-get" >&2
  echo "hint: install one of them, or run CMake against your own libraries" >&2
  exit 1
fi

# Paths relative to the checkout let every clone share one cache.
export CCACHE_DIR=$GEOSHARD_CACHE/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=pch_defines,time_macros # Or nothing with a precompiled header is cached.
