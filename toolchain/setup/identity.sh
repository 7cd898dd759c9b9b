# shellcheck shell=bash disable=SC2154
# What makes a component the one that it is: the code of its recipe, and whatever that names.

sources=()
essence=

# Adds a file to `sources`, and its code to `essence`. Then does the same for what the code names: each file under
# `$setup_dir`, each `component`, its lock, and the value of each `pin`. Comments and messages do not count.
trace() {
  local line named=() reference='([$]setup_dir/|component |pin )([A-Za-z0-9_./-]+)(.*)'
  [[ " ${sources[*]} " != *" $1 "* && -f $setup_dir/$1 ]] || return 0
  sources+=("$1")
  while read -r line; do
    [[ -n $line && $line != '#'* && $line != '// '* && $line != 'say "'*'"' ]] || continue
    essence+=$line$'\n'
    # `bazelw` runs this for every command, and bash compiles the expression anew for each line that reaches it.
    while [[ ($line == *_dir/* || $line == *'component '* || $line == *'pin '*) && $line =~ $reference ]]; do
      line=${BASH_REMATCH[3]}
      case ${BASH_REMATCH[1]} in
      'pin ') essence+=${pinned[${BASH_REMATCH[2]}]:-}$'\n' ;;
      'component ') named+=("recipes/${BASH_REMATCH[2]}.sh") ;;
      *) named+=("${BASH_REMATCH[2]}") ;;
      esac
    done
  done <"$setup_dir/$1"
  [[ ! $1 =~ ^recipes/(.*)\.sh$ ]] || named+=("locks/${BASH_REMATCH[1]}.txt")
  for line in "${named[@]}"; do trace "$line"; done
}
