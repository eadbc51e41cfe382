# A short form of a saved cluster. The driver on gpu-1 keeps crashing, and the other pods wait for it.
# The cause is in the driver's log, which is the other file in this folder.
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels:
    feature.node.kubernetes.io/pci-10de.present: 'true'
    feature.node.kubernetes.io/system-os_release.ID: ubuntu
    feature.node.kubernetes.io/system-os_release.VERSION_ID: '24.04'
    nvidia.com/gpu.present: 'true'
    nvidia.com/gpu.deploy.driver: 'true'
    nvidia.com/gpu.deploy.container-toolkit: 'true'
    nvidia.com/gpu.deploy.device-plugin: 'true'
---
apiVersion: v1
kind: Pod
metadata:
  name: nvidia-driver-daemonset-x7k2p
  namespace: gpu-operator
  labels: { app: nvidia-driver-daemonset }
spec:
  nodeName: gpu-1
  containers:
    - name: nvidia-driver-ctr
      image: registry.example.com/driver:595.91.07-ubuntu24.04
      env:
        - { name: https_proxy, value: 'http://proxy.example.com:3128' }
        - { name: no_proxy, value: '.example.com,10.96.0.1' }
status:
  phase: Running
  containerStatuses:
    - name: nvidia-driver-ctr
      ready: false
      restartCount: 7
      state: { waiting: { reason: CrashLoopBackOff } }
      lastState: { terminated: { exitCode: 1, reason: Error } }
---
apiVersion: v1
kind: Pod
metadata:
  name: nvidia-container-toolkit-daemonset-m4q8z
  namespace: gpu-operator
  labels: { app: nvidia-container-toolkit-daemonset }
spec:
  nodeName: gpu-1
  initContainers:
    - { name: driver-validation, image: 'registry.example.com/gpu-operator:v26.7.0' }
  containers:
    - {
        name: nvidia-container-toolkit-ctr,
        image: 'registry.example.com/container-toolkit:v1.20.0',
      }
status:
  phase: Pending
  initContainerStatuses:
    - { name: driver-validation, ready: false, restartCount: 0, state: { running: {} } }
---
apiVersion: v1
kind: Pod
metadata:
  name: nvidia-device-plugin-daemonset-b9w5t
  namespace: gpu-operator
  labels: { app: nvidia-device-plugin-daemonset }
spec:
  nodeName: gpu-1
  initContainers:
    - { name: toolkit-validation, image: 'registry.example.com/gpu-operator:v26.7.0' }
  containers:
    - { name: nvidia-device-plugin, image: 'registry.example.com/k8s-device-plugin:v0.20.0' }
status:
  phase: Pending
  initContainerStatuses:
    - name: toolkit-validation
      ready: false
      restartCount: 0
      state: { waiting: { reason: PodInitializing } }
