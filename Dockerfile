FROM gcc:16 AS build
WORKDIR /src
COPY scripts/install-deps scripts/
RUN scripts/install-deps
COPY . .
RUN autoreconf -i && ./configure && make -j"$(nproc)" bundle

FROM debian:12-slim
COPY --from=build /src/bundle/argotop /opt/argotop
ENV PATH=/opt/argotop:$PATH
USER 65532:65532
ENTRYPOINT ["argotop"]
