"""What every part needs: options, defaults, errors, files, images and progress."""
