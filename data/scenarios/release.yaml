version: 1
title: A release, and the way back
fleet:
  clusters: 65
  release: true
steps:
  - caption: "Apps (4): b groups them by release. webshop runs on 64 clusters."
    pane: apps
    group: release
    hold: 15s
  - caption: A commit to webshop. Its hook lets dev in first, then stage, then prod.
    pane: apps
    group: release
    commit: "webshop-*"
    crashes: "webshop-prod-ap-[1-3]"
    rejects: "webshop-prod-us-[12]"
    prunes: "webshop-stage-eu-1"
    hold: 20s
  - caption: The ApplicationSet cdn rolls its own commit out, one step at a time.
    pane: apps
    group: release
    commit: "cdn-*"
    hold: 50s
  - caption: Who lacks it? Enter opens webshop. Edge is manual, and two syncs failed.
    pane: apps
    group: release
    hold: 30s
  - caption: webshop-stage-eu-1 waits for approval of a prune. A approves it.
    pane: apps
    hold: 25s
  - caption: Three apps crash. Open one, and d on a history row shows what changed.
    pane: apps
    approve: "webshop-stage-eu-1"
    hold: 30s
  - caption: "Your turn: P turns an app's auto-sync off, and u rolls it back."
    pane: apps
    hold: 40s
  - caption: The five bad apps are paused and rolled back. They wait for a fix.
    pane: apps
    group: release
    pause: "webshop-prod-{ap-[1-3],us-[12]}"
    roll-back: "webshop-prod-{ap-[1-3],us-[12]}"
    hold: 45s
