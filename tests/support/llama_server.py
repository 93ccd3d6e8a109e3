"""A real llama.cpp server with a small instruct model, set up under .tools/. As a script: the GGUF conversion."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PORT = 8080  # every seal has a network of its own
# The model's own chat format, with worked examples: without them, one this small lists findings until it is cut off.
_TEMPLATE = """\
{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% if message.role == "system" %}{% for line in ["total = 0", "import os", "def main(): return 0"] %}<|im_start|>user
+{{ line }}<|im_end|>
<|im_start|>assistant
{% if "neutral" in message.content %}{"neutral": true, "reason": "plain"}\
{% else %}{"complete": true, "findings": []}{% endif %}<|im_end|>
{% endfor %}{% endif %}{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""
_WAIT = f"""\
import time, urllib.request
while True:
    try:
        urllib.request.urlopen("http://127.0.0.1:{PORT}/health")
        break
    except OSError:
        time.sleep(0.2)
"""


@contextmanager
def llama_server(seal, context_tokens=8192):
    """The base URL of a server inside `seal`."""
    from tests.support.agents import TOOLS, from_conda_forge, installed

    programs = from_conda_forge("llama", "llama.cpp=*=cpu*")
    folder = TOOLS / "small-model"
    model = folder / "smollm2-135m-instruct.gguf"
    library = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade", "--target", folder, "gguf"]
    installed(folder.name, library, [sys.executable, __file__, model])
    options = ["--model", model, "--port", PORT, "--ctx-size", context_tokens, "--parallel", 1, "--threads", 1]
    (seal.home / "chat.jinja").write_text(_TEMPLATE)
    sampling = ["--temp", 0, "--n-predict", 60, "--chat-template-file", seal.home / "chat.jinja"]
    with open(seal.home / "llama.log", "wb") as log:
        argv = seal.inside([programs / "llama-server", *options, *sampling])
        server = subprocess.Popen(argv, env=seal.env, stdout=log, stderr=log)
    try:
        seal.run([sys.executable, "-c", _WAIT], cwd=seal.home, seconds=120)
        yield f"http://127.0.0.1:{PORT}/v1"
    finally:
        server.kill()
        server.wait()


def _download(name):
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(MODEL, name)).read_bytes()


def _tensors():
    import numpy

    content = _download("model.safetensors")
    start = 8 + int.from_bytes(content[:8], "little")
    for name, place in json.loads(content[8:start]).items():
        if name != "__metadata__":
            assert place["dtype"] == "BF16"
            first, end = (start + offset for offset in place["data_offsets"])
            halves = numpy.frombuffer(content[first:end], "<u2")
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(place["shape"])


def _convert(target):
    sys.path.insert(0, str(target.parent))
    import gguf

    config, tokenizer = json.loads(_download("config.json")), json.loads(_download("tokenizer.json"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(vocabulary)
    writer.add_token_types([gguf.TokenType["CONTROL" if token in special else "NORMAL"] for token in vocabulary])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(_download("tokenizer_config.json"))["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in _tensors():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring rows, not halves
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(names.get_name(name, [".weight"]), tensor.astype("float16" if tensor.ndim > 1 else "float32"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    _convert(Path(sys.argv[1]))
