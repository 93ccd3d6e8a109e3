#!/bin/bash
# Starts the databases and the ssh server that recipes talk to. All passwords are made up.
set -e
cd /home/services
exec 3>&2 >log 2>&1
trap 'cat log >&3' ERR
initdb -A trust -U dev pg
sed -i '1i host all app 127.0.0.1/32 scram-sha-256' pg/pg_hba.conf
pg_ctl -D pg -o "-k /tmp -c fsync=off" -l pg.log -w start
tables="create table jobs (id int primary key, state varchar(40)); insert into jobs values (1, 'done'), (2, 'failed: timeout');"
createdb shop
psql shop -c "$tables create user app password 'example'; create user guest;"
redis-server --port 6379 --bind 127.0.0.1 --save '' --daemonize yes
redis-server --port 6380 --bind 127.0.0.1 --save '' --daemonize yes --requirepass example
redis-server --port 6381 --bind 127.0.0.1 --save '' --daemonize yes --maxmemory 1
mysqld --no-defaults --initialize-insecure --datadir="$PWD/my"
mysqld --no-defaults --datadir="$PWD/my" --socket=/tmp/mysql.sock --bind-address=127.0.0.1 --mysqlx=0 --daemonize
mysql -h 127.0.0.1 -u root -e "create database shop; use shop; $tables create user guest; grant select on shop.* to guest;"
ssh-keygen -q -t ed25519 -N '' -f host_key
"$(command -v sshd)" -f /dev/null -h "$PWD/host_key" -p 2222 -o ListenAddress=127.0.0.1 -o PidFile=none -o PasswordAuthentication=no
