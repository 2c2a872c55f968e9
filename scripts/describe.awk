# Fills a template of the man page or of a shell's completion from what argotop says of itself.
# Usage: awk -f describe.awk -v format=man|bash|zsh|fish -v version=N -v embedded='FILE...' HELP TEMPLATE
# HELP is the output of `argotop --help` and `argotop keys`. In TEMPLATE, a line @NAME@ becomes that section.

function add(name, text) { sections[name] = sections[name] text "\n" }

function replace(text, old, new,    at, done) {
    for (done = ""; (at = index(text, old)); text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

function trim(text) { gsub(/^ +| +$/, "", text); return text }
function roff(text) { return "\\&" replace(replace(replace(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq") }
function quoted(text) { return "'" replace(text, "'", "'\\''") "'" }
function entry(name, term, text) { add(name, ".TP\n.B " roff(term) "\n" roff(text)) }

function embedded_names(folder,    files, count, i, names) {
    count = split(embedded, files, " ")
    for (i = 1; i <= count; i++)
        if (sub("^" folder "/", "", files[i]) && sub(/\.yaml$/, "", files[i]))
            names = names " " files[i]
    return trim(names)
}

# An option's values, where they are few: built-in files, or the "a, b or c" that ends its help.
function choices(name, help) {
    if (name == "theme") return embedded_names("themes")
    if (name == "demo") return embedded_names("data/scenarios")
    if (!match(help, /([a-z-]+, )*[a-z-]+ or [a-z-]+$/)) return ""
    return replace(replace(substr(help, RSTART), ",", ""), " or ", " ")
}

function command(usage, help,    words) {
    sub(/ [A-Z].*/, "", usage)
    if (split(usage, words, " ") == 2)
        add(toupper(words[1]) "_COMMANDS", candidate(words[2], help, "__argotop_at " words[1]))
    if (!offered[words[1]]++) add("COMMANDS", candidate(words[1], help, "__argotop_at"))
}

function candidate(word, help, condition) {
    if (format == "bash") return "        " word
    if (format == "zsh") return "    " quoted(word ":" help)
    return "complete -c argotop -n " quoted(condition) " -a " word " -d " quoted(help)
}

# `takers` lists the commands that take it, with "cache show" as show; "" stands for all.
function option(usage, help,    letter, name, value, optional, values) {
    if (usage ~ /^-., /) letter = substr(usage, 2, 1)
    match(usage, /--[a-z-]+/)
    name = substr(usage, RSTART + 2, RLENGTH - 2)
    value = substr(usage, RSTART + RLENGTH)
    optional = value ~ /^\[/
    values = value ? choices(name, help) : ""
    if (value && !optional) add("VALUED", "    --" name (letter ? " -" letter : ""))
    if (format == "bash") bash_option(letter, name, value, optional, values)
    if (format == "zsh") zsh_option(letter, name, value, optional, values, help)
    if (format == "fish") fish_option(letter, name, value, optional, values, help)
}

function bash_option(letter, name, value, optional, values) {
    add("OPTIONS", "    " (takers ? "[[ ' " takers " ' == *\" $command \"* ]] && " : "") "options+=(--" name ")")
    if (value == " FILE") add("FILES", "    --" name)
    if (values) add("VALUES", "    --" name (letter ? " | -" letter : "") ") echo " values " ;;")
}

function zsh_option(letter, name, value, optional, values, help,    action, spec, guard) {
    action = values ? "(" values ")" : value == " FILE" ? "_files" : name == "context" ? "_argotop_contexts" : " "
    spec = "[" replace(help, ":", "\\:") "]" (value ? (optional ? "::" : ":") name ":" action : "")
    guard = takers ? "[[ ' " takers " ' == *\" $command \"* ]] && " : ""
    add("OPTIONS", guard "specs+=(" quoted("*--" name (optional ? "=-" : value ? "=" : "") spec) ")")
    if (letter) add("OPTIONS", guard "specs+=(" quoted("*-" letter (value ? "+" : "") spec) ")")
}

function fish_option(letter, name, value, optional, values, help) {
    add("OPTIONS", "complete -c argotop" (takers ? " -n '__argotop_runs " takers "'" : "") " -l " name \
        (letter ? " -s " letter : "") (value == " FILE" ? " -r -F" : value && !optional ? " -x" : "") \
        (values ? " -a " quoted(values) : "") " -d " quoted(help))
}

function indented_line(line,    width, usage, help) {
    if (part == "EXAMPLES") return add(part, roff(trim(line)))
    width = part == "COMMANDS" ? 20 : 24
    match(substr(line, width + 3), / /)
    usage = trim(substr(line, 1, width + 1 + RSTART))
    help = trim(substr(line, width + 2 + RSTART))
    if (format == "man") entry(part, usage, help)
    else if (part == "COMMANDS") command(usage, help)
    else option(usage, help)
}

FNR != NR {
    name = substr($0, 2, length($0) - 2)
    if ($0 !~ /^@[A-Z_]+@$/) {
        print replace($0, "@VERSION@", version)
    } else if (name in sections) {
        printf "%s", sections[name]
    } else {
        print "describe.awk: argotop's help has nothing for " $0 >"/dev/stderr"
        exit 1
    }
    next
}

/^$/ { part = "" }
/^(Commands|Examples):$/ { part = toupper(substr($0, 1, length($0) - 1)) }
/^Options.*:$/ {
    part = "OPTIONS"
    takers = substr($0, 12, length($0) - 12)
    if (takers && format == "man") add(part, ".SS " roff("Options of " takers))
    sub(/^cache show$/, "show", takers)
    gsub(/,/, "", takers)
}
/^  / && part { indented_line($0) }
/^Exit status: / { part = "EXIT_STATUS"; sub(/^Exit status: /, "") }
part == "EXIT_STATUS" && $0 != "Keys" { add(part, roff($0)) }
part == "KEYS" {
    entry(part, trim(substr($0, 1, meaning_at - 1)),
          trim(substr($0, meaning_at, name_at - meaning_at)) " (" trim(substr($0, name_at)) ")")
}
/^Keys$/ { part = "" }
/^KEYS / { part = "KEYS"; meaning_at = index($0, "WHAT"); name_at = index($0, "NAME") }
