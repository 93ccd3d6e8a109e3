"""The one revision of each model that is used, with the size and the SHA-256 of its files."""

from typing import NamedTuple


class Pin(NamedTuple):
    revision: str
    files: dict[str, tuple[int, str]]


PINS = {
    "Xenova/all-MiniLM-L6-v2": Pin(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            "tokenizer.json": (711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
            "onnx/model_quantized.onnx": (
                22_972_370,
                "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            ),
        },
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {
            "config.json": (645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
            "tokenizer.json": (9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
            "model.safetensors": (470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        },
    ),
    "cross-encoder/nli-deberta-v3-xsmall": Pin(
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        {
            "config.json": (1_053, "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342"),
            "tokenizer.json": (8_656_624, "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964"),
            "model.safetensors": (283_353_172, "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9"),
        },
    ),
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": Pin(
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        {
            "config.json": (1_093, "bc7b85f164a17c1b007d87fb99d3676f4a4d2e6511d2288dd3f5334dc0f34e6b"),
            "tokenizer.json": (16_316_151, "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a"),
            "model.safetensors": (557_652_046, "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541"),
        },
    ),
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0": Pin(
        "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
        {
            "config.json": (1_016, "a1c8011b852ae46d6ac26160d358fa595861d261352885f8f7bfcd2811030d9f"),
            "tokenizer.json": (8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
            "model.safetensors": (368_871_908, "6e8f2af78c828dcbd5243aac40fb87430376f0b8a9c288f4993df3ea3558d557"),
        },
    ),
    "google/flan-t5-base": Pin(
        "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
        {
            "config.json": (1_404, "7c1853dbfa0e4aac093eb109a358b6ab25fe86b7c15185a91322f0ed26f0f940"),
            "tokenizer.json": (2_424_064, "fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a"),
            "model.safetensors": (990_345_061, "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8"),
        },
    ),
    # As several of its users have published them. We have not downloaded this one.
    "receptron/laya-onnx": Pin(
        "68f27dfe5a27a54fb2b1fefc432f43f972e90868",
        {
            "laya_config.json": (369, "5049005dc6ae3ca5e82cc7d85c421357d5c543817300c8e8c5281ddbc69bb561"),
            "tokenizer/tokenizer.json": (3_583_228, "6c8aaa9a542084f2457eab775d4eeb51f92a70c0fd9de28d5edb0ddec3c08d30"),
            "laya.onnx": (3_807_291, "a874eb254b58b0fcb1e7ad56fbb188c29d64e08c9a46b689433e1f52c66dba1e"),
            "laya.onnx.data": (1_685_258_240, "487746363a8da57bcadb4345352997d22a0fb90d70aa22c6856668d023242aba"),
        },
    ),
}
