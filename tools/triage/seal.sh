#!/bin/bash
# Runs "$@" with loopback alone, a read-only root, and an empty /home, /run and /tmp. Start it under
# unshare --map-root-user --net --mount --pid --fork, so that everything it starts ends with it.
set -euo pipefail
tools=$1
shift
ip link set lo up
mount -t tmpfs tmpfs /run
mkdir /run/tools /run/checkout
mount --bind "$tools" /run/tools
mount --bind "$PWD" /run/checkout
for folder in /home /tmp /var/tmp /dev/shm; do mount -t tmpfs -o size=3g tmpfs $folder; done
# Installed programs know their own paths, which the empty folders may have just covered.
for pair in "/run/tools:$tools" "/run/checkout:$PWD"; do
    mkdir -p "${pair#*:}"
    mount --bind -o ro "${pair%%:*}" "${pair#*:}"
done
mkdir -p /home/dev /home/cache /home/services
printf 'root:x:0:0::/home/dev:/bin/bash\ndev:x:1000:1000::/home/dev:/bin/bash\n' >/run/passwd
printf 'root:x:0:\ndev:x:1000:\n' >/run/group
echo 'nameserver 127.0.0.1' >/run/resolv.conf
echo '127.0.0.1 localhost devbox' >/run/hosts
for file in passwd group resolv.conf hosts; do mount --bind /run/$file /etc/$file; done
hostname devbox
mount -o remount,bind,ro /
exec "$@"
