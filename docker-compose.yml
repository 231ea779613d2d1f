# Needs POSTGRES_PASSWORD and REDIS_PASSWORD, in the environment or in .env: docs/running.md.
name: potka

x-logging: &logging
  driver: local # It rotates.

x-potka: &potka
  build: .
  init: true
  logging: *logging
  environment: &environment
    POTKA_DATABASE_URL: postgresql://potka:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/potka
    POTKA_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    # Each of these is passed on if it is set, in the environment or in .env.
    POTKA_CONCURRENCY:
    POTKA_LEASE_SECONDS:
    POTKA_SETTLE_SECONDS:
    POTKA_DEADLINE_SECONDS:
    HF_ENDPOINT:
    HF_TOKEN:
    STANZA_RESOURCES_URL:

x-daemon: &daemon
  <<: *potka
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, potka, status, --here]
    interval: 30s
    timeout: 20s
    start_period: 60s

services:
  postgres:
    image: postgres:17
    user: postgres
    command:
      - postgres
      - --shared_buffers=256MB
      - --work_mem=32MB
      - --max_wal_size=2GB
      - --random_page_cost=1.1
      - --jit=off
      - --default_toast_compression=lz4
    environment:
      POSTGRES_USER: potka
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 512mb
    restart: unless-stopped
    logging: *logging
    healthcheck:
      # Over TCP: while the image sets a database up, its socket answers already.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, potka]
      interval: 5s
      retries: 20

  redis:
    image: redis:8
    user: redis
    # It holds only task ids, which the scheduler sends again, so it saves nothing.
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?set it in .env}", --save, ""]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      retries: 20

  migrate:
    <<: *potka
    command: [potka, migrate]
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    <<: *daemon
    command: [potka, worker]
    volumes: ["models:/home/potka/.cache"]

  gpu-worker:
    <<: *daemon
    profiles: [gpu]
    build:
      context: .
      args: { TORCH: cu130 }
    command: [potka, worker, --concurrency, "1"]
    environment:
      <<: *environment
      POTKA_DEVICE: cuda
    volumes: ["models:/home/potka/.cache"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  scheduler:
    <<: *daemon
    command: [potka, scheduler]

volumes:
  database:
  models:
