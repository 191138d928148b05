# kind applies this file to install a pod network. These nodes set up their own as they boot.
apiVersion: v1
kind: ConfigMap
metadata: {name: podsim-offline-network, namespace: kube-system}
