# A pod that can look and not act. The other files are applied by choice.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argocd
resources: [deployment.yaml, viewer.yaml, all-namespaces.yaml, autoscalers.yaml]
# patches: [{path: recorder.yaml}]
images:
- {name: argotop, newName: registry.example.com/argotop, newTag: 0.1.0}
