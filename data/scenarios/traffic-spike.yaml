version: 1
title: A traffic spike
steps:
  - caption: "Scalers (6): a shop with three HPAs, a VPA and the Cluster Autoscaler."
    pane: scalers
    hold: 15s
  - caption: Four times the traffic. The HPAs add pods until no node has room.
    pane: scalers
    load: 4
    hold: 20s
  - caption: Pods are unschedulable, so the Cluster Autoscaler orders nodes.
    pane: scalers
    hold: 20s
  - caption: The nodes join and the pods start. The VPA wants more for recommender.
    pane: scalers
    hold: 35s
  - caption: The VPA evicts recommender's pods, and they come back with more CPU.
    pane: scalers
    hold: 60s
  - caption: The spike is over. The HPAs wait, then shrink, and the nodes follow.
    pane: scalers
    load: 1
    hold: 2m
