# The terminal's own palette and background. Other themes take from here what they leave out.
plain: default
dim: dim
title: bold
accent: cyan
good: green
warning: yellow
bad: red bold
predicted: magenta
simulated: magenta bold
added: green
removed: red
border: dim
selected: reverse
badge: magenta reverse bold
