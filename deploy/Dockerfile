# One match per container. From the root of this repository, with your rules in game.py:
#   docker build -f deploy/Dockerfile --build-arg GAME=game.py -t my-game .

# The full image has a C compiler, which the kernels need.
FROM python:3.12 AS build
WORKDIR /source
COPY pyproject.toml setup.py README.md LICENSE ./
COPY src src
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir ".[metrics]" \
    && /opt/venv/bin/python -c "import tickwire; assert tickwire.COMPILED"

FROM python:3.12-slim
ARG GAME=game.py
COPY --from=build /opt/venv /opt/venv
WORKDIR /game
COPY ${GAME} game.py
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
EXPOSE 7777/udp
ENTRYPOINT ["tickwire", "serve", "game.py", "--bind", "0.0.0.0", "--port", "7777"]
