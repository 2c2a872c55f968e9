version: 1
title: A stuck release
steps:
  - caption: A release of shipping begins with a migration that will never end.
    pane: apps
    commit: "shipping-{prod,stage,dev,edge}-*"
    flaw: hook
    hold: 25s
  - caption: "Four minutes later: the doctor names the hook, and for how long."
    pane: doctor
    skip: 4m
    hold: 25s
  - caption: The fix is pushed, but each app still waits in its old sync.
    pane: apps
    commit: "shipping-{prod,stage,dev,edge}-*"
    hold: 25s
  - caption: Once those syncs are terminated, auto-sync takes the new commit.
    pane: overview
    terminate: "shipping-{prod,stage,dev,edge}-*"
    hold: 45s
