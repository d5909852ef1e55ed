# A console, a worker and PostgreSQL. Put the settings in a file named .env beside this one: see docs/deployment.md.
name: taskbay

x-taskbay: &taskbay
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  # Keep it 15 s above A2A_SHUTDOWN_SECONDS (25), so that commands on their way can finish.
  stop_grace_period: 40s
  depends_on:
    postgres: { condition: service_healthy }
  # The console and every worker must see the same objects.
  volumes: [objects:/data]
  env_file:
    - { path: .env, required: false }
  environment:
    A2A_DATABASE_URL: postgres://taskbay@postgres:5432/taskbay
    # Apart from the address, so that no character in it needs escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database, and put it in .env}
    # A container listens beyond loopback, which Taskbay does only with sign-in.
    A2A_PUBLIC_URL: ${A2A_PUBLIC_URL:?sign-in needs the https address of Taskbay in .env. See docs/sign-in.md}
    A2A_OIDC_ISSUER: ${A2A_OIDC_ISSUER:?sign-in needs your provider's address in .env. See docs/sign-in.md}
    A2A_OIDC_CLIENT_ID: ${A2A_OIDC_CLIENT_ID:?sign-in needs your client's ID in .env. See docs/sign-in.md}
    A2A_OIDC_CLIENT_SECRET: ${A2A_OIDC_CLIENT_SECRET:?sign-in needs your client's secret in .env. See docs/sign-in.md}
    A2A_VAULT_KEYS: ${A2A_VAULT_KEYS:?make a key with `openssl rand -base64 32`, put it in .env and keep a copy}

services:
  web:
    <<: *taskbay
    command: [start, --host, 0.0.0.0, --port, "3000", --no-worker]
    # For a reverse proxy on this machine, which adds TLS.
    ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *taskbay
    # The port serves the image's health check.
    command: [worker, --port, "3000"]

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: taskbay
      POSTGRES_PASSWORD: *password
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      # Over TCP, which the server does not offer while it first sets itself up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, taskbay]
      interval: 5s
      start_period: 60s

volumes:
  objects:
  postgres:
