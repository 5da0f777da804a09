version: "2"
sql:
  - engine: postgresql
    schema: schema.sql
    queries: dollar.sql
    gen:
      go: { package: dollar, out: dollar, emit_prepared_queries: true }
  - engine: mysql
    schema: schema.sql
    queries: question.sql
    gen:
      go: { package: question, out: question, emit_prepared_queries: true }
  - engine: postgresql
    schema: schema.sql
    queries: dollar.sql
    gen:
      go: { package: plain, out: plain }
  - engine: postgresql
    schema: schema.sql
    queries: [dollar.sql, native.sql]
    gen:
      go: { package: native, out: native, sql_package: pgx/v5, emit_interface: true }
