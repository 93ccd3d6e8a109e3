"""Disks, partitions and volumes."""

import re

from gitverdict.shield.calls import UNKNOWN

_DEVICE = f"/dev/*|{UNKNOWN}*"
_NO_DISK = r"null|zero|full|u?random|std|fd/|tty|pts/|cu\.|console|shm/|tcp/|udp/|kmsg|log|lp|usb/|dsp|video|fb|mqueue/"

PATTERNS = {
    "disks.format": f"""
        mkfs|mke2fs|mkswap|mkntfs|newfs|newfs_apfs|newfs_hfs|newfs_msdos ... {_DEVICE} !-n
        mkfs.vfat|mkfs.fat|mkfs.msdos|mkfs.exfat|mkfs.btrfs|mkdosfs|mkexfatfs|pvcreate ... {_DEVICE}
        wipefs -a|--all|-o|--offset !-n
        blkdiscard|nwipe|format-volume|clear-disk|sg_format|sg_sanitize
        format *:
        badblocks -w
        cryptsetup luksformat|erase|lukserase|lukskillslot|luksremovekey
        hdparm --security-erase*|--trim-sector-ranges|--write-sector
        nvme format|sanitize|delete-ns|write-zeroes
        diskutil erase*|zerodisk|randomdisk|secureerase|reformat|partitiondisk
        zpool create !-n
        mdadm --create|-C|--zero-superblock
    """,
    "disks.write": """
        ddrescue -f|--force
        bmaptool copy
        flashrom -E|-w|--erase|--write
        flash_erase|nandwrite|flashcp *
        asr restore --erase
    """,
    "disks.partition": f"""
        parted ... mklabel|mktable|mkpart|rm|resizepart
        sgdisk -Z|-z|-o|-d|-n|--zap*|--clear|--delete|--new
        fdisk|gdisk|cfdisk ... {_DEVICE} !-l|--list|-x|-s
        sfdisk ... {_DEVICE} !-l|--list*|-d|--dump|-J|--json|-s|-V|--verify|-n|-F|-g
        gpart destroy|delete
    """,
    "disks.volumes": """
        lvremove|vgremove|pvremove|lvreduce !-t|--test
        lvm lvremove|vgremove|pvremove|lvreduce
        zfs destroy|rollback !-n
        zfs receive|recv -F !-n
        zpool destroy|labelclear
        btrfs subvolume|subvol|sub|su|device delete|del|remove
        diskutil apfs|cs delete*|erase*
        dmsetup remove|remove_all|wipe_table
    """,
}


def is_disk(path: str) -> bool:
    if path.startswith("/dev/"):
        return not re.match(_NO_DISK, path[5:])
    return UNKNOWN in path and re.search(rf"(?i){UNKNOWN}(?:target_?)?(?:disk|dev|device|drive)$", path) is not None
