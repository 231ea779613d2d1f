"""Builds Stanza models with the layers of the official ones, which the tests cannot download."""

import hashlib
import json
import shutil

CHARACTER_MODELS = ("forward_charlm", "backward_charlm")


def build_models(folder, small_models, language, treebank, charlm_sizes=None, **options):
    """Write a folder of models whose `default` package has a briefly trained tagger and parser.

    Both use word vectors, and character language models if `charlm_sizes` gives their embedding
    and hidden sizes. The other processors are copies of the small test models. `options` go to
    Stanza's training commands.
    """
    import torch
    from stanza.models import parser, tagger

    root = folder / language
    copied = {kind: small_models / language / kind for kind in ("tokenize", "mwt", "lemma")}
    for kind, source in (copied | {"pretrain": small_models / "en/pretrain"}).items():
        for path in source.glob("*.pt"):
            (root / kind).mkdir(parents=True)
            shutil.copy(path, root / kind / "set.pt")

    torch.manual_seed(0)
    options |= {
        "lang": language,
        "shorthand": f"{language}_set",
        "save_name": "set.pt",
        "train_file": treebank,
        "eval_file": treebank,
        "eval_interval": options["max_steps"],
        "word_cutoff": 2,
        "wordvec_pretrain_file": root / "pretrain/set.pt",
    }
    shared = [f"--{name}={value}" for name, value in options.items()]
    shared += ["--cpu", "--no_second_optim"]
    if charlm_sizes:
        shared += _write_character_models(root, treebank, *charlm_sizes)
    tagger.main([*shared, f"--save_dir={root}/pos", "--batch_size=8", "--fix_eval_interval"])
    parser.main([*shared, f"--save_dir={root}/depparse", "--batch_size=150", "--no_checkpoint"])
    (folder / "resources.json").write_text(json.dumps({language: _index_entry(root)}))
    return folder


def _write_character_models(root, treebank, embedding_size, hidden_size):
    """Save untrained character language models, and return the options that select them."""
    from stanza.models.common.char_model import CharacterLanguageModel
    from stanza.models.common.vocab import CharVocab

    vocab = {"char": CharVocab([sorted(set(treebank.read_text(encoding="utf-8")))])}
    settings = {"char_emb_dim": embedding_size, "char_hidden_dim": hidden_size}
    settings |= {"char_num_layers": 1, "char_dropout": 0, "char_rec_dropout": 0}
    options = ["--charlm", f"--charlm_shorthand={root.name}_set"]
    for direction in ("forward", "backward"):
        path = root / f"{direction}_charlm/set.pt"
        model = CharacterLanguageModel(settings, vocab, is_forward_lm=direction == "forward")
        model.save(str(path))
        options.append(f"--charlm_{direction}_file={path}")
    return options


def _index_entry(root):
    entry = {
        path.parent.name: {"set": {"md5": hashlib.md5(path.read_bytes()).hexdigest()}}
        for path in root.glob("*/set.pt")
    }
    needs = [kind for kind in ("pretrain", *CHARACTER_MODELS) if kind in entry]
    for kind in ("pos", "depparse"):
        entry[kind]["set"]["dependencies"] = [{"model": need, "package": "set"} for need in needs]
    return entry | {"packages": {"default": {kind: "set" for kind in entry if kind not in needs}}}
