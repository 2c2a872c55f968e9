version: 1
title: A bad commit
steps:
  - caption: The top line counts the apps that run their target and are healthy.
    pane: overview
    hold: 15s
  - caption: A commit to coupons cannot be rendered. Its apps keep what they run.
    pane: apps
    commit: "coupons-{prod,stage}-*"
    flaw: rendering
    hold: 25s
  - caption: One finding names the commit and the file, for all of them.
    pane: doctor
    hold: 25s
  - caption: The next commit renders, but its pods crash. The rows name the pod.
    pane: apps
    commit: "coupons-{prod,stage}-*"
    flaw: crash
    hold: 45s
  - caption: A revert reaches every cluster, and the top line turns green again.
    pane: overview
    commit: "coupons-{prod,stage}-*"
    hold: 45s
