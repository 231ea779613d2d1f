FROM python:3.15-slim

# The build of PyTorch. Compose's gpu-worker asks for one with CUDA. If PyTorch's index cannot be
# reached, the next step installs the default build, which includes CUDA.
ARG TORCH=cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/${TORCH}
COPY constraints.txt /src/
RUN pip install --no-cache-dir --constraint /src/constraints.txt \
        --index-url "${TORCH_INDEX}" --no-deps --retries 1 --timeout 15 torch \
    || echo "PyTorch's ${TORCH} build could not be fetched. Installing its default build."
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt \
        "/src[encoder,language-model,spacy]" \
    && useradd --create-home potka \
    && install --directory --owner potka /home/potka/.cache

USER potka
WORKDIR /home/potka
CMD ["potka", "worker"]
