"""Disks, partitions and volumes."""

import re

PATTERNS = {
    "disks.format": """
        mkfs|mke2fs|mkswap|mkdosfs|mkntfs|mkexfatfs|newfs|newfs_apfs|newfs_hfs|newfs_msdos ... /dev/*|\ufffc* !-n
        wipefs -a|--all|-o|--offset !-n
        blkdiscard|nwipe|format-volume|clear-disk|sg_format|sg_sanitize
        format *:
        badblocks -w
        cryptsetup luksformat|erase|lukserase|lukskillslot|luksremovekey
        hdparm --security-erase*|--trim-sector-ranges|--write-sector
        nvme format|sanitize|delete-ns|write-zeroes
        diskutil erase*|zerodisk|randomdisk|secureerase|reformat|partitiondisk
        pvcreate ... /dev/*
        zpool create !-n
        mdadm --create|-C|--zero-superblock
    """,
    "disks.write": """
        ddrescue -f|--force
        bmaptool copy
        asr restore --erase
    """,
    "disks.partition": """
        parted ... mklabel|mktable|mkpart|rm|resizepart
        sgdisk -Z|-z|-o|-d|-n|--zap*|--clear|--delete|--new
        fdisk|gdisk|cfdisk ... /dev/* !-l|--list|-x|-s
        sfdisk ... /dev/* !-l|--list*|-d|--dump|-J|--json|-s|-V|--verify|-n|-F|-g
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
    names = r"[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|md/|dm-|mapper/|loop\d|nbd|mtd|a?da\d|zvol/|vg|root|k?mem$|\ufffc"
    return path.startswith("/dev/") and re.match(names, path[5:]) is not None
