version: 1
title: A lost Redis
steps:
  - caption: "Cache (5): rendered manifests, diffs and resource trees live in Redis."
    pane: cache
    hold: 15s
  - caption: Redis crashes. Cache (5) says why it is stale; the other panes work on.
    pane: cache
    fail: redis
    hold: 30s
  - caption: Redis is back, but empty. Manifests return with each refresh; trees lag.
    pane: cache
    mend: redis
    hold: 45s
  - caption: "Doctor (7): the controllers do not rewrite what they believe is cached."
    pane: doctor
    hold: 20s
  - caption: "Cache (5): restarting the controllers fills it again."
    pane: cache
    restart: true
    hold: 75s
