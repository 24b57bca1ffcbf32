# Use it as it is, or `include` it from the compose.yaml that runs WordPress. See docs/container.md.
services:
  woo-sidecar:
    build: .
    # WordPress knows the sidecar by its machine's name, which must outlast a new container.
    hostname: woo-sidecar
    restart: unless-stopped
    env_file:
      - path: sidecar.env
        required: false
    volumes:
      - woo-sidecar:/data
    ports:
      - 127.0.0.1:8787:8787
    # It gives what is in flight 10 seconds, and ends within 15.
    stop_grace_period: 20s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  woo-sidecar:
