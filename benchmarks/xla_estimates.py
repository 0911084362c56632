"""XLA:GPU's time on an H100 for the programs of models.py at full size. None is measured.

They were estimated once, for jaxlib 0.10.2, by the method in docs/performance.md. No command here
makes them again, so a program that changes must lose its estimate.
"""

MILLISECONDS = {
    "argsort_16m": 0.5,
    "bert_train": 53.4,
    "causal_softmax": 0.161,
    "conv3d": 0.83,
    "convnext_block": 2.95,
    "dlrm_embedding": 1.28,
    "dropout_threefry": 0.372,
    "exact_gelu": 0.144,
    "gnn_segment_sum": 1.95,
    "llama_decode_b1": 10.6,
    "llama_decode_b1_heads": 9.57,
    "llama_decode_b1_int8": 8.11,
    "llama_decode_b1_scan": 19.9,
    "llama_decode_b32": 28.4,
    "llama_decode_b32_heads": 10.9,
    "llama_decode_b32_int8": 25.7,
    "llama_decode_b32_int8_heads": 8.24,
    "llama_decode_b32_scan": 38.2,
    "llama_prefill": 1160,
    "llama_prefill_repeat": 479,
    "llama_train_scan": 1020,
    "llama_train_scan_repeat": 484,
    "llama_train_unrolled": 149,
    "mamba_scan": 1.41,
    "matmul_fp8": 0.789,
    "matmul_int8": 0.789,
    "mlp_inference": 0.449,
    "mobilenet_block": 1.56,
    "moe_layer": 86,
    "nbody": 3.87,
    "pairwise_knn": 2.97,
    "particle_deposit": 0.223,
    "resnet50_train": 23,
    "resnet_block_inference": 0.363,
    "sort_16m": 0.5,
    "token_embedding_grad": 0.133,
    "top_k_50": 0.3,
    "top_k_8": 0.00797,
    "top_p_sampling": 0.3,
    "unet_block": 1.31,
    "vae_conv_1024": 0.624,
    "vae_conv_512": 0.624,
    "vit_train": 50.1,
}

#: These take less time with Triton's matrix products, so their estimates and plans have those.
WITH_TRITON = {
    "llama_decode_b1_heads",
    "llama_decode_b1_int8",
    "llama_decode_b32",
    "llama_decode_b32_heads",
    "llama_decode_b32_int8",
    "llama_decode_b32_int8_heads",
}

#: On a GPU, XLA would call CUB or cuSOLVER for these, so its plan without one says nothing.
NEED_A_DEVICE = {"argsort_16m", "batched_cholesky", "sort_16m", "top_k_50", "top_p_sampling"}
