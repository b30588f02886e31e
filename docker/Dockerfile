# One image for every role. The context is the top of a checkout after `mvn package`; docker/up does both steps.
# The base needs Java 17 or later, bash and glibc.
ARG BASE_IMAGE=eclipse-temurin:17-jre
FROM ${BASE_IMAGE}

RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data cuvee \
    && install -d -o cuvee -g cuvee /data

ADD cli/target/cuvee.tar.gz /opt/
RUN ln -s /opt/cuvee-* /opt/cuvee
COPY docker/health /opt/cuvee/bin/

# The heap follows the container's memory limit; the rest is for buffers, classes and threads.
# There is no class archive, since it would land in the data volume.
ENV PATH=/opt/cuvee/bin:$PATH \
    CUVEE_CACHE="" \
    CUVEE_JAVA_OPTS=-XX:MaxRAMPercentage=60

USER 10001
WORKDIR /data
HEALTHCHECK --interval=5s --timeout=10s --start-period=2m CMD ["health"]
ENTRYPOINT ["cuvee"]
CMD ["--help"]
