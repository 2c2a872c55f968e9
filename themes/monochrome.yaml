# No colour at all; also what NO_COLOR gives.
plain: default
dim: dim
title: bold
accent: default
good: default
warning: bold
bad: bold
predicted: underline
simulated: underline
added: bold
removed: dim
border: dim
selected: reverse
badge: reverse bold
