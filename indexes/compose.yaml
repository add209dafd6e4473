# One node on 127.0.0.1:9200, without passwords, for trials. This file has not been run: see docs/cluster.md.
#
#   docker compose -f indexes/compose.yaml up --wait opensearch      (or elasticsearch)

x-node: &node
  ports: ["127.0.0.1:9200:9200"]
  healthcheck:
    test: ["CMD", "curl", "-fs", "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
    interval: 5s
    retries: 40

services:
  opensearch:
    <<: *node
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["opensearch:/usr/share/opensearch/data"]

  elasticsearch:
    <<: *node
    profiles: [elasticsearch]
    image: elasticsearch:9.1.3
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]

volumes:
  opensearch:
  elasticsearch:
