# Build from this folder, after: CGO_ENABLED=0 GOOS=linux go build -o podsim-controllers .
FROM scratch
COPY podsim-controllers /podsim-controllers
USER 65532:65532
ENTRYPOINT ["/podsim-controllers"]
