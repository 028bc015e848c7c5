#!/bin/sh
# Builds asmcanon and installs it, with its man pages and shell completions.
set -eu

usage() {
    cat <<'END'
Usage: ./install.sh [--prefix DIR] [--binary FILE] [--git] [--uninstall]

  --prefix DIR   install below DIR (default: $PREFIX, or ~/.local)
  --binary FILE  install this build of asmcanon, and run no cargo
  --git          also run `asmcanon git install --global`, or its uninstall
  --uninstall    remove what this script installs

$DESTDIR is put before every path, for packaging.
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 2
}

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
prefix=${PREFIX:-}
binary=
with_git=false
action=install_all

while [ $# -gt 0 ]; do
    case $1 in
    --prefix | --binary)
        [ -n "${2:-}" ] || fail "$1 needs a value"
        if [ "$1" = --prefix ]; then prefix=$2; else binary=$2; fi
        shift
        ;;
    --prefix=?*) prefix=${1#*=} ;;
    --binary=?*) binary=${1#*=} ;;
    --git) with_git=true ;;
    --uninstall) action=uninstall_all ;;
    -h | --help)
        usage
        exit 0
        ;;
    *) fail "unknown argument '$1'; see --help" ;;
    esac
    shift
done

# No shell expands the tilde of --prefix=~/opt.
[ -n "$prefix" ] || prefix=\~/.local
case $prefix in
\~ | \~/*)
    [ -n "${HOME:-}" ] || fail "HOME is not set; give --prefix"
    prefix=$HOME${prefix#?}
    ;;
/*) ;;
*) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/}
root=${DESTDIR:-}$prefix
program=$root/bin/asmcanon
if $with_git && [ -n "${DESTDIR:-}" ]; then
    fail "--git changes your own git configuration, and does not go with DESTDIR"
fi

completion_path() {
    case $1 in
    bash) echo share/bash-completion/completions/asmcanon ;;
    zsh) echo share/zsh/site-functions/_asmcanon ;;
    fish) echo share/fish/vendor_completions.d/asmcanon.fish ;;
    esac
}

page_path() {
    echo "share/man/man${1##*.}/${1##*/}"
}

# Copies $2 to $3 below the root with mode $1. Renaming replaces even a running program.
put() {
    mkdir -p -- "$(dirname -- "$root/$3")" || fail "cannot write below $root; try another --prefix"
    if ! { cp -- "$2" "$root/$3.new" && chmod -- "$1" "$root/$3.new" &&
        mv -f -- "$root/$3.new" "$root/$3"; }; then
        rm -f -- "$root/$3.new"
        fail "cannot write $root/$3"
    fi
}

build() {
    command -v cargo >/dev/null || fail "cargo was not found; install Rust, or give --binary"
    # `cargo install` finds the program wherever cargo's settings have it built. With the folder on
    # PATH, it gives no advice about adding it.
    (cd -- "$source_dir" && PATH=$PATH:$scratch/bin \
        cargo install --locked --no-track --path . --root "$scratch") || fail "the build failed"
    binary=$scratch/bin/asmcanon
}

install_all() {
    scratch=$(mktemp -d)
    trap 'rm -rf -- "$scratch"' EXIT
    trap 'exit 130' HUP INT TERM
    [ -n "$binary" ] || build
    case $binary in /*) ;; *) binary=$PWD/$binary ;; esac
    for shell in bash zsh fish; do
        "$binary" generate completions "$shell" >"$scratch/$shell" || fail "cannot run $binary"
    done

    umask 022
    put 755 "$binary" bin/asmcanon
    for page in "$source_dir"/man/*.[15]; do
        put 644 "$page" "$(page_path "$page")"
    done
    for shell in bash zsh fish; do
        put 644 "$scratch/$shell" "$(completion_path "$shell")"
    done
    printf 'Installed %s, and man pages and completions in %s\n' "$program" "$root/share"

    [ -z "${DESTDIR:-}" ] || return 0
    case :$PATH: in
    *:"$prefix/bin":*) ;;
    *) printf '%s is not on your PATH.\n' "$prefix/bin" ;;
    esac
    if $with_git; then
        "$program" git install --global
    else
        echo "To see canonical assembly in git diff: asmcanon git install --global"
    fi
}

uninstall_all() {
    if $with_git; then
        [ -x "$program" ] || fail "--git needs $program, which is not installed"
        "$program" git uninstall --global
    fi
    if [ -e "$program" ]; then outcome="Removed asmcanon from"; else outcome="No asmcanon in"; fi
    rm -f -- "$program"
    for page in "$source_dir"/man/*.[15]; do
        rm -f -- "$root/$(page_path "$page")"
    done
    for shell in bash zsh fish; do
        rm -f -- "$root/$(completion_path "$shell")"
    done
    printf '%s %s\n' "$outcome" "$root"
}

$action
