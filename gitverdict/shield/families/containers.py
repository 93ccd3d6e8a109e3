"""Containers, virtual machines and clusters."""

_ENGINES = "docker|podman|nerdctl|finch"
_KUBE = "kubectl|oc|k"

PATTERNS = {
    "containers.volumes": f"""
        {_ENGINES} volume rm|remove|prune
        {_ENGINES} system prune --volumes
        {_ENGINES} system reset
        {_ENGINES} compose down|rm -v|--volumes
        docker-compose|podman-compose down|rm -v|--volumes
    """,
    "containers.remove": f"""
        {_ENGINES}|crictl|buildah rm|rmi|rmp|prune
        {_ENGINES} system|container|image|network|builder|buildx|pod|machine|secret|config rm|remove|prune|reset
        {_ENGINES} compose down --rmi
        {_ENGINES} compose rm
        docker-compose|podman-compose down --rmi
        docker-compose|podman-compose|docker-machine rm
        vagrant destroy
        vagrant box|snapshot remove|prune|delete|restore
        ctr * rm|remove|delete|del|prune
        virsh undefine|destroy|vol-delete|vol-wipe|pool-delete|snapshot-delete|snapshot-revert
        vboxmanage unregistervm|closemedium --delete
        lxc|incus|multipass|limactl|colima delete|rm|purge|prune
        lxc-destroy
        qm|pct destroy
        wsl --unregister
    """,
    "containers.cluster": f"""
        {_KUBE} delete|delete-project
        {_KUBE} replace|apply --force|--prune
        {_KUBE} drain --delete-*|--force
        {_ENGINES} stack|service|node rm|remove|down
        {_ENGINES} swarm leave --force|-f
        helm uninstall|delete|del|un
        helmfile|skaffold|tilt|devspace destroy|delete|down|purge
        kind|minikube|eksctl|kops delete
        k3d cluster|node|registry delete|rm
        kubeadm|talosctl|microk8s|k0s reset
        k3s-uninstall.sh|rke2-uninstall.sh
        flux|istioctl|linkerd|cilium|velero uninstall
        nomad ... stop -purge
    """,
}
