# Reads a hostfile in Open MPI's syntax or MPICH's, for read_hosts in common.sh.
# Prints "[USER@]HOST SLOTS" for each host, and then a tab and "port=PORT" if it has one.

function fail(problem) {
    gsub(/[^ -~]/, "?", problem)
    printf "%s:%d: %s\n", ENVIRON["HOSTFILE"], NR, problem
    failed = 1
    exit 1
}

function number(name, value) {
    if (value !~ /^[0-9]+$/) fail(name " must be a whole number, and is '" value "'")
    return value + 0
}

# Removes the comments: # and // to the end of the line, and /* to */ across lines.
function uncommented(line,    kept) {
    for (kept = ""; match(line, in_comment ? "\\*/" : "#|//|/\\*"); in_comment = !in_comment) {
        if (!in_comment) kept = kept substr(line, 1, RSTART - 1) " "
        if (!in_comment && substr(line, RSTART, RLENGTH) != "/*") return kept
        line = substr(line, RSTART + RLENGTH)
    }
    return in_comment ? kept : kept line
}

function remember(settings, name, value) {
    if (value == "") return
    if (host in settings && settings[host] != value) fail(host " has another " name " on an earlier line. Keep one")
    settings[host] = value
}

{
    $0 = uncommented($0)
    gsub(/[ \t]*=[ \t]*/, "=")
    # A line of a rankfile, "rank 0=node01 slot=1", is one slot.
    sub(/^[ \t]*rank[ \t]+[0-9]+=/, "")
    if (!NF) next

    host = $1
    slots = most = user = port = ""
    is_excluded = sub(/^\^/, "", host)
    if (split(host, parts, "@") == 2) { user = parts[1]; host = parts[2] }
    # A name with more than one colon is an IPv6 address.
    if (split(host, parts, ":") == 2) { host = parts[1]; slots = number("the number after the colon", parts[2]) }
    if (host !~ /^[A-Za-z0-9_:][A-Za-z0-9_.:%-]*$/) fail("'" $1 "' is not a host name. Write one on each line, as UTF-8 text")

    for (i = 2; i <= NF; i++) {
        name = split($i, parts, "=") == 2 ? parts[1] : ""
        if (name ~ /^(slots|cpu|count)$/) slots = number(name, parts[2])
        else if (name ~ /^(max[-_](slots|cpu|count)|(slots|cpu|count)[-_]max)$/) most = number(name, parts[2])
        else if (name ~ /^user([-_]?name)?$/) user = parts[2]
        else if (name == "port") port = number(name, parts[2])
        # These settings bind ranks to cores. They are accepted and ignored, because ranks are not bound.
        else if (name !~ /^(slot|binding|boards|sockets([-_]per[-_]board)?|cores([-_]per[-_]socket)?)$/)
            fail("'" $i "' is not a known setting. After the host, write slots=N, max_slots=N, username=NAME or port=N")
    }
    if (user !~ /^([A-Za-z0-9_][A-Za-z0-9_.-]*)?$/) fail("'" user "' is not a user name")
    if (slots == "") slots = most == "" ? 1 : most
    if (most != "" && slots > most) fail("slots=" slots " is more than max_slots=" most ". Lower it")
    if (is_excluded) { excluded[host] = 1; next }
    remember(users, "user", user)
    remember(ports, "port", port)
    if (!(host in total)) order[++count] = host
    total[host] += slots
}

END {
    for (i = 1; i <= count && !failed; i++) {
        host = order[i]
        if (total[host] > 0 && !(host in excluded))
            print (host in users ? users[host] "@" : "") host " " total[host] (host in ports ? "\tport=" ports[host] : "")
    }
}
