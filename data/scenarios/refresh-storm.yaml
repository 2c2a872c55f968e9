version: 1
title: A refresh storm
steps:
  - caption: "Queues (3): the workers keep up, and each webhook's burst soon drains."
    pane: queues
    hold: 15s
  - caption: An operator on prod-eu-1 keeps rewriting its objects. One queue fills.
    pane: queues
    storm: prod-eu-1
    hold: 30s
  - caption: It reaches every prod cluster. Every queue fills, and syncs wait too.
    pane: queues
    storm: prod-*
    hold: 30s
  - caption: "Doctor (7), 7 minutes later: it names the clusters and the noisy kind."
    pane: doctor
    skip: 7m
    hold: 25s
  - caption: "Queues (3): Argo CD now ignores those updates, and the queues drain."
    pane: queues
    storm: none
    hold: 45s
