# A worker. Not built in CI.
FROM python:3.13-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium wordnet-base \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /forage/
RUN pip install --no-cache-dir -r /forage/requirements.txt
COPY . /forage
RUN pip install --no-cache-dir "/forage[browser]" && rm -r /forage

RUN useradd --create-home forage && install -d -o forage /data
USER forage
WORKDIR /data
ENTRYPOINT ["forage"]
