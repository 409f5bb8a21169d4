import { type Box, type Crop, type Picture, SMALL, usePictures } from "./tiles";

/** A crop with a little of its surroundings, and its box drawn. */
export function CropView({ crop, picture }: { crop: Crop; picture?: Picture }) {
  if (typeof picture !== "object") {
    return (
      <span className="po-tile po-absent" title={picture}>
        {picture && "no crop"}
      </span>
    );
  }
  const [x, y, width, height] = picture.window;
  const [imageWidth, imageHeight] = picture.image_size;
  const outline = (box: Box) => ({
    x: box[0] * imageWidth,
    y: box[1] * imageHeight,
    width: box[2] * imageWidth,
    height: box[3] * imageHeight,
  });
  const isWholeImage = crop.box[2] >= 1 && crop.box[3] >= 1;
  return (
    <svg className="po-tile" viewBox={picture.window.join(" ")} style={{ aspectRatio: width / height }} role="img">
      <title>{crop.path.split(/[/\\]/).at(-1)}</title>
      <image href={picture.uri} x={x} y={y} width={width} height={height} preserveAspectRatio="none" />
      {!isWholeImage && <rect className="po-box" {...outline(crop.box)} />}
      {crop.other_box && <rect className="po-box po-other" {...outline(crop.other_box)} />}
    </svg>
  );
}

/** As many of the crops as fit in one row. */
export function Strip({ crops, isLow }: { crops: Crop[]; isLow?: boolean }) {
  const pictures = usePictures(crops, SMALL);
  if (!crops.length) return null;
  return (
    <span className={isLow ? "po-strip po-low" : "po-strip"}>
      {crops.map((crop, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: twin labels can be alike in all else
        <CropView key={position} crop={crop} picture={pictures[position]} />
      ))}
    </span>
  );
}
