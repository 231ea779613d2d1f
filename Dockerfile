FROM python:3.15-slim

# The build of PyTorch. Compose's gpu-worker asks for one with CUDA.
ARG TORCH=cpu
COPY constraints.txt /src/
RUN pip install --no-cache-dir --constraint /src/constraints.txt \
    --extra-index-url "https://download.pytorch.org/whl/${TORCH}" torch
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt \
        "/src[encoder,language-model,spacy]" \
    && useradd --create-home potka \
    && install --directory --owner potka /home/potka/.cache

USER potka
WORKDIR /home/potka
CMD ["potka", "worker"]
