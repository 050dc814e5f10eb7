"""The Hugging Face Hub: publishing a Space, downloading its packs, and sharing packs and runs in datasets."""
