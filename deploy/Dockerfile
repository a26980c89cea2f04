# Two targets: `service` runs any service, and `planner` adds torch for `growtwin twin fit`.
FROM python:3.11.14-slim-bookworm AS python

FROM python AS build
RUN python -m venv /opt/growtwin
ENV PATH=/opt/growtwin/bin:$PATH
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip,sharing=locked \
    pip install --constraint constraints.txt .

FROM build AS build-planner
# Name PyTorch's index of CPU wheels here to leave out CUDA's libraries.
ARG PIP_EXTRA_INDEX_URL
RUN --mount=type=cache,target=/root/.cache/pip,sharing=locked \
    pip install --constraint constraints.txt '.[train]'

FROM python AS runtime
RUN useradd --uid 10001 --user-group --home-dir /tmp --no-create-home growtwin \
    && install -d -o growtwin -g growtwin /cache /models
# numba caches beside its source unless told otherwise, and fails if it cannot write there.
# The matrices are small, so more threads would only wait for each other.
ENV PATH=/opt/growtwin/bin:$PATH \
    NUMBA_CACHE_DIR=/cache \
    OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    PYTHONUNBUFFERED=1
# Faust makes a folder wherever it is started.
WORKDIR /tmp
USER 10001
ENTRYPOINT ["growtwin"]

FROM runtime AS planner
COPY --from=build-planner /opt/growtwin /opt/growtwin

FROM runtime AS service
COPY --from=build /opt/growtwin /opt/growtwin
