# Redis, Postgres, Neo4j and four workers on one crawl. Not built in CI. See docs/many-machines.md.
#
#     FORAGE_PASSWORD=letters-and-digits CRAWL='ProductSpider -a seeds=/input/seeds.csv' docker compose up
name: forage

services:
  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${FORAGE_PASSWORD:?choose a password of 8 or more letters and digits}"]
    environment:
      REDISCLI_AUTH: ${FORAGE_PASSWORD}
    volumes: [redis:/data]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 60

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: forage
      POSTGRES_PASSWORD: ${FORAGE_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    ports: ["127.0.0.1:5432:5432"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, forage]
      interval: 2s
      retries: 60

  neo4j:
    image: neo4j:5.26
    environment:
      NEO4J_AUTH: neo4j/${FORAGE_PASSWORD}
    volumes: [neo4j:/data]
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 2s
      retries: 60

  worker:
    build: .
    command: crawl ${CRAWL:?name a spider and its arguments}
    deploy:
      replicas: ${WORKERS:-4}
    environment:
      REDIS_URL: redis://:${FORAGE_PASSWORD}@redis:6379/0
      DATABASE_URL: postgresql://forage:${FORAGE_PASSWORD}@postgres/forage
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${FORAGE_PASSWORD}
      IMAGES_STORE: /data/images
    volumes:
      - results:/data
      - ./input:/input:ro
    depends_on:
      redis: { condition: service_healthy }
      postgres: { condition: service_healthy }
      neo4j: { condition: service_healthy }

volumes:
  redis:
  postgres:
  neo4j:
  results:
