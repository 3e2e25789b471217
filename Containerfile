# See docs/container.md.
ARG BASE=debian:13-slim

FROM $BASE AS build
WORKDIR /source
COPY tools/setup.sh tools/packages.txt tools/
RUN tools/setup.sh package
COPY . .
RUN cmake -B build && cmake --build build --target oresight --parallel "$(nproc)" && cd build && cpack

# `--build-context package=FOLDER` takes a package that is already built in place of this stage.
FROM scratch AS package
COPY --from=build /source/build/oresight_*.deb /

FROM $BASE
# Debian packages with an OpenCL driver. Without one, the CPU inspects.
ARG DRIVERS=""
COPY --from=package /oresight_*.deb /tmp/
# The user's number is fixed, so that volumes outlast the image. NVIDIA's runtime brings its driver, but no file that names it.
RUN groupadd --gid 7450 oresight && useradd --uid 7450 --gid oresight --home-dir /var/lib/oresight --shell /usr/sbin/nologin oresight \
    && apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /tmp/oresight_*.deb ca-certificates curl $DRIVERS \
    && rm -rf /tmp/oresight_*.deb /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && install -d -o oresight -g oresight -m 750 /var/lib/oresight /run/oresight \
    && mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd

ENV XDG_CACHE_HOME=/var/lib/oresight/cache \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    HEALTH_URL=http://127.0.0.1:7452/healthz
USER 7450:7450
VOLUME /var/lib/oresight
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD curl --silent --show-error --fail-with-body --noproxy '*' "$HEALTH_URL" || exit 1
STOPSIGNAL SIGTERM
ENTRYPOINT ["oresight"]
CMD ["serve", "--config", "/etc/oresight/oresight.yaml"]
