"""The code behind `toolresult-gen` and `toolresult-diff`. Those commands are its only public interface."""
