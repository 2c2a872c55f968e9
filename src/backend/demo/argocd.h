// Argo CD's own objects: workloads, Services, settings, projects and cluster Secrets.
#pragma once

#include "backend/demo/inventory.h"

void argocd_create(World *world, int replicas);
// Gives the cluster its Secret, and so its ID.
void argocd_register(World *world, SimCluster *cluster);
