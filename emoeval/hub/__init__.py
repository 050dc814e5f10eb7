"""The Hugging Face Hub: publishing a Space, and sharing packs and runs in datasets."""
