# One target for each role. Build from the repository's root: docker build --file docker/Dockerfile --target collector .
ARG PYTHON=3.11

FROM python:${PYTHON}-bookworm AS build
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --constraint requirements.txt uv && uv venv /opt/venv
ENV VIRTUAL_ENV=/opt/venv UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
COPY . .

FROM build AS build-collector
RUN uv pip install --constraints requirements.txt '.[collector]'

FROM build AS build-airflow
RUN uv pip install --constraints requirements.txt '.[celery]'

FROM build-airflow AS build-gpu
RUN uv pip install --constraints requirements.txt '.[celery,train]'

FROM build AS build-superset
RUN uv pip install --no-deps --requirements superset/requirements.txt .


FROM python:${PYTHON}-slim-bookworm AS base
RUN useradd --create-home --uid 1000 highstreet
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
WORKDIR /home/highstreet

FROM base AS airflow-base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell fonts-liberation \
    && rm -rf /var/lib/apt/lists/*
COPY dags /opt/dags
ENV AIRFLOW_HOME=/home/highstreet/airflow AIRFLOW__CORE__DAGS_FOLDER=/opt/dags

FROM base AS collector
COPY --from=build-collector /opt/venv /opt/venv
USER highstreet
EXPOSE 8000
CMD ["highstreet", "collector", "--host", "0.0.0.0", "--port", "8000"]

# Airflow's servers, its workers and the command line.
FROM airflow-base AS airflow
COPY --from=build-airflow /opt/venv /opt/venv
USER highstreet
CMD ["airflow", "celery", "worker"]

# torch brings CUDA's libraries, so the host needs only the driver and NVIDIA's container toolkit.
FROM airflow-base AS gpu
COPY --from=build-gpu /opt/venv /opt/venv
USER highstreet
CMD ["airflow", "celery", "worker", "--queues", "gpu", "--concurrency", "1"]

FROM base AS superset
COPY --from=build-superset /opt/venv /opt/venv
COPY superset/superset_config.py superset/prepare_database.py /opt/superset-config/
ENV SUPERSET_CONFIG_PATH=/opt/superset-config/superset_config.py SUPERSET_HOME=/home/highstreet/superset
USER highstreet
EXPOSE 8088
CMD ["gunicorn", "--bind=0.0.0.0:8088", "--threads=8", "--timeout=300", "--limit-request-line=0", "superset.app:create_app()"]
