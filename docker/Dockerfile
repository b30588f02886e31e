# One image for every role. The context is the top of a built checkout; docker/up does both steps.
# The base needs Java 17 or later, bash and glibc.
ARG BASE_IMAGE=eclipse-temurin:17-jre
FROM ${BASE_IMAGE}

RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data cuvee \
    && install -d -o cuvee -g cuvee /data

COPY cli/target/lib /opt/cuvee/lib
COPY LICENSE cli/target/cuvee.jar /opt/cuvee/
COPY bin/cuvee docker/health /opt/cuvee/bin/

# The heap follows the container's memory limit; the rest is for buffers, classes and threads.
ENV PATH=/opt/cuvee/bin:$PATH \
    CUVEE_JAVA_OPTS=-XX:MaxRAMPercentage=60

USER 10001
WORKDIR /data
HEALTHCHECK --interval=5s --timeout=10s --start-period=2m CMD ["health"]
ENTRYPOINT ["cuvee"]
CMD ["--help"]
