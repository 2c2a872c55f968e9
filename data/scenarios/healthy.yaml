version: 1
title: A healthy fleet
fleet:
  apps: 1000
  clusters: 36
  replicas: 3
  algorithm: legacy
steps:
  - caption: A simulated Argo CD. Keys 1 to 9 open the panes, and ? lists every key.
    pane: overview
    hold: 20s
  - caption: "Shards (2): + simulates one more controller, and A carries that out."
    pane: shards
    hold: 20s
  - caption: "Apps (4): on checkout-prod-eu-1, d shows what differs and s syncs it."
    pane: apps
    hold: 20s
  - caption: Nothing here is real, so try any key. --demo=scale-down shows an outage.
    pane: overview
