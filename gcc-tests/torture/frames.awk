# Reads the output of -fcallgraph-info=su, and prints each function, the size of its frame, and 1
# if it is recursive. Clones go by their original's name. A cycle through a pointer does not show in
# the graph, so a program marks its members with "recursive" in their names.
BEGIN { FS = "\"" }

/^node:/ && match($4, /[0-9]+ bytes/) { frame[$2] = substr($4, RSTART, RLENGTH) + 0 }
/^edge:/ { callee[$2, ++calls[$2]] = $4 }

function reaches(from, goal,    i, to) {
  for (i = 1; i <= calls[from]; i++) {
    to = callee[from, i]
    if (to == goal)
      return 1
    if (searched_for[to] != goal) {
      searched_for[to] = goal
      if (reaches(to, goal))
        return 1
    }
  }
  return 0
}

END {
  for (node in frame) {
    name = node
    sub(/.*:/, "", name)
    sub(/\..*/, "", name)
    print name, frame[node], name ~ /recursive/ || reaches(node, node)
  }
}
