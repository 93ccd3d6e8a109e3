"""Databases, queues and migrations."""

import re

from gitverdict.shield.calls import Call, Effects, Hit, by_program
from gitverdict.shield.families import sql
from gitverdict.shield.patterns import subcommands

_REDIS = "redis-cli|valkey-cli|keydb-cli"
_RAILS = "rails|rake"
_DJANGO = "manage.py|django-admin|django"
TASK_RUNNERS = "npm|pnpm|yarn|bun|make|just|task|composer"
SQL_CLIENTS = """psql pgcli mysql mariadb mycli mysqlsh sqlite litecli duckdb sqlcmd sqlplus isql usql cqlsh cockroach
    clickhouse clickhouse-client snowsql trino presto beeline hive spark-sql influx cypher-shell sqlite-utils dolt tsql
    mssql-cli ysqlsh vsql db2 impala-shell osql sqlcl""".split()  # noqa: SIM905
_QUERY_COMMANDS = frozenset(
    {"query", "sql", "execute", "shell", "db", "dbshell", "dbconsole", "connect", "pg:psql", "execute-statement"}
)

PATTERNS = {
    "databases.drop": f"""
        dropdb|dropuser|pg_dropcluster|pg_resetwal *
        mysqladmin|mariadb-admin drop
        {_REDIS} flushall|flushdb
        {_REDIS} --cluster ... flushall|flushdb
        {_REDIS} eval *flushall*|*flushdb*
        {_RAILS} ... db:drop*|db:purge*|db:truncate_all !-T|-D|-n|--tasks
        mix ... ecto.drop
        artisan|sail ... db:wipe
        console|symfony ... doctrine:database:drop|doctrine:schema:drop|d:d:d
        sequelize|sequelize-cli db:drop
        typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm|mikro-orm schema:drop|schema:fresh|migration:fresh
        dotnet ef database drop
        sqlx|diesel database|db drop|reset
        dbmate|migrate drop
        liquibase dropall|drop-all
        flyway clean
        mvn|mvnw|gradle|gradlew ... flyway:clean|flywayclean|liquibase:dropall
        atlas schema clean
        drizzle-kit drop
        wp db drop|reset|clean
        wp site empty
        sqlite-utils drop-table|drop-view
        drush sql-drop|sql:drop
        nodetool truncate*|clearsnapshot
        kafka-topics|kafka-consumer-groups --delete
        rabbitmqctl reset|force_reset|purge_queue|delete_*
        celery ... purge
    """,
    "databases.delete-rows": f"""
        {_REDIS} del|unlink
        etcdctl del|rm
        kafka-delete-records
    """,
    "databases.reset": f"""
        {_RAILS} ... db:reset|db:migrate:reset|db:schema:load|db:structure:load|db:rollback|db:seed:replant
        {_RAILS} ... db:migrate:down|db:migrate:redo|version=0
        {_DJANGO} flush|reset_db|reset_schema
        {_DJANGO} migrate ... zero !--plan|--fake
        {TASK_RUNNERS} ... db:reset|db:drop|db:wipe|db-reset|db-drop|reset-db|drop-db|resetdb|dropdb|migrate:reset !-n
        prisma migrate reset
        prisma db push --force-reset|--accept-data-loss
        drizzle-kit push --force
        artisan|sail|ace ... migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|migration:fresh
        mix ... ecto.reset|ecto.rollback
        alembic downgrade !--sql
        flask db downgrade !--sql
        knex migrate:rollback|migrate:down
        sequelize|sequelize-cli db:migrate:undo*|db:seed:undo*
        typeorm migration:revert
        console|symfony ... doctrine:fixtures:load !--append
        diesel|sqlx migration|migrate revert|redo
        goose ... down|down-to|reset|redo
        migrate|dbmate|sql-migrate|db-migrate|node-pg-migrate down|rollback|reset
        liquibase rollback|rollback-count|rollbackcount|rollback-to-date
        flyway undo
        hasura migrate apply --down
        neo4j-admin ... load|restore --overwrite-destination|--force
        sqitch revert
        dotnet ef database update 0
        supabase db reset
        heroku pg:reset|pg:backups:restore|pg:copy
        pg_restore -c|--clean -d|--dbname
        mongorestore|mongoimport --drop !--dryRun
    """,
}


def queries(call: Call) -> Effects:
    """Clients differ in which option holds the query, so stdin and every argument are read as one."""
    if call.program in SQL_CLIENTS or _QUERY_COMMANDS.intersection(subcommands(call.args)[:3]):
        texts = [re.sub(r"^(?:--[\w-]+=|-[A-Za-z](?=[A-Za-z]))", "", arg) for arg in call.args]
        for text in {call.stdin, *texts, *map(call.shell.read, texts)}:
            if " " in text or "\n" in text:
                yield from sql.judge(text)


def _key_value_store(call: Call) -> Effects:
    if re.search(r"(?im)^[ \t]*+flush(?:_?all|db)\b", call.stdin):
        yield Hit("databases.drop")


JUDGES = by_program({f"{_REDIS.replace('|', ' ')} nc ncat netcat telnet": _key_value_store})
