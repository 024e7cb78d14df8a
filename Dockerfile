# The gateway and the team server:
#
#   docker build -t assay .
#   docker run -p 127.0.0.1:8080:8080 -v "$PWD/suite.yaml:/suite.yaml:ro" assay gateway /suite.yaml --listen :8080
#   docker run -v assay:/data assay keys create --scopes admin
#   docker run -p 127.0.0.1:8070:8070 -v assay:/data assay serve --listen :8070
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build && mkdir -p /root-fs/data /root-fs/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/assay /assay
COPY --from=build --chown=65532:65532 /root-fs /
USER 65532:65532
ENV ASSAY_HOME=/data XDG_CACHE_HOME=/tmp
WORKDIR /data
VOLUME /data
EXPOSE 8070 8080
ENTRYPOINT ["/assay"]
