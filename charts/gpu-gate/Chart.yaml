apiVersion: v2
name: gpu-gate
description: Proxy, trusted CA, memory limits and ClusterPolicy validation for NVIDIA's GPU Operator
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.25.0-0'
