//! Opens a Vulkan device with every shader feature that it has.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use ash::vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
use ash::{ext, khr, vk};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The most that the layer documents. Its default holds about twenty messages.
const PRINTED_BYTES: u32 = 1 << 20;

#[derive(Default)]
pub struct Options {
    /// The `run/` directory of the `vulkan` set-up component. Without it, the machine's own loader
    /// is used, and the most capable device that it offers.
    pub lavapipe: Option<PathBuf>,
    /// Turns on the Khronos validation layer, and with it `debug_printf!`. The loader must be able
    /// to find the layer: see `VK_LAYER_PATH`.
    pub validate: bool,
}

/// What the validation layer does beyond checking calls and printing.
#[derive(Clone, Copy, PartialEq)]
enum Scrutiny {
    Plain,
    Verbose,
    Accesses,
}

#[derive(Default)]
struct Log {
    printed: Vec<String>,
    errors: Vec<String>,
}

pub struct Gpu {
    pub(super) device: ash::Device,
    pub(super) mesh: Option<ext::mesh_shader::Device>,
    pub(super) queue: vk::Queue,
    pub(super) family: u32,
    pub(super) has_timestamps: bool,
    pub(super) properties: vk::PhysicalDeviceProperties,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    instance: Instance,
}

struct Instance {
    handle: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    log: Box<Mutex<Log>>,
    scrutiny: Scrutiny,
    loader: ash::Entry,
    _driver: Option<libloading::Library>,
}

impl Gpu {
    pub fn open(options: &Options) -> Result<Self> {
        Self::on(Instance::new(options, Scrutiny::Plain)?)
    }

    /// With the validation layer, which also checks each access of a running shader against its buffer's bounds.
    pub fn open_checking(options: &Options) -> Result<Self> {
        Self::on(Instance::new(&Options { lavapipe: options.lavapipe.clone(), validate: true }, Scrutiny::Accesses)?)
    }

    /// With the validation layer, which follows each printed message with the invocation that it came from.
    pub(crate) fn open_verbose(options: &Options) -> Result<Self> {
        Self::on(Instance::new(&Options { lavapipe: options.lavapipe.clone(), validate: true }, Scrutiny::Verbose)?)
    }

    fn on(instance: Instance) -> Result<Self> {
        let handle = &instance.handle;
        // SAFETY: every handle comes from this instance, and every structure outlives the call that reads it.
        unsafe {
            let rank = |&device: &vk::PhysicalDevice| match handle.get_physical_device_properties(device).device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                vk::PhysicalDeviceType::CPU => 2,
                _ => 1,
            };
            let physical = handle.enumerate_physical_devices().unwrap_or_default().into_iter().min_by_key(rank);
            let physical = physical.context("Vulkan offers no device")?;
            let properties = handle.get_physical_device_properties(physical);
            ensure!(properties.api_version >= vk::API_VERSION_1_3, "the device is older than Vulkan 1.3");
            let families = handle.get_physical_device_queue_family_properties(physical);
            let family = [vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS, vk::QueueFlags::COMPUTE]
                .into_iter()
                .find_map(|flags| families.iter().position(|family| family.queue_flags.contains(flags)))
                .context("the device has no compute queue")?;
            let (device, has_mesh) = create_device(handle, physical, family as u32, instance.scrutiny)?;
            Ok(Self {
                mesh: has_mesh.then(|| ext::mesh_shader::Device::new(handle, &device)),
                queue: device.get_device_queue(family as u32, 0),
                family: family as u32,
                has_timestamps: families[family].timestamp_valid_bits > 0,
                properties,
                memory: handle.get_physical_device_memory_properties(physical),
                device,
                instance,
            })
        }
    }

    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What shaders have printed since the last call.
    pub fn take_printed(&self) -> Vec<String> {
        self.instance.log.lock().map(|mut log| std::mem::take(&mut log.printed)).unwrap_or_default()
    }

    /// Fails with whatever the validation layer has objected to.
    pub(super) fn check_validation(&self) -> Result<()> {
        let errors = self.instance.log.lock().map(|mut log| std::mem::take(&mut log.errors)).unwrap_or_default();
        ensure!(errors.is_empty(), "the Vulkan validation layer reports:\n{}", errors.join("\n"));
        Ok(())
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: sessions borrow the `Gpu`, so none of the device's objects is left.
        unsafe { self.device.destroy_device(None) }
    }
}

/// Returns the device, and whether it has mesh shaders.
unsafe fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    scrutiny: Scrutiny,
) -> Result<(ash::Device, bool)> {
    // SAFETY: the caller gives a device of this instance, and a queue family of that device.
    let available = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    let mut extensions = Vec::new();
    let mut enable = |name: &'static CStr| {
        let found = available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        extensions.extend(found.then_some(name.as_ptr()));
        found
    };
    let mut vulkan11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut vulkan13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
    let mut atomic_float = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
    let mut clock = vk::PhysicalDeviceShaderClockFeaturesKHR::default();
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
    let mut features = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut vulkan11)
        .push_next(&mut vulkan12)
        .push_next(&mut vulkan13);
    if enable(ext::shader_atomic_float::NAME) {
        features = features.push_next(&mut atomic_float);
    }
    if enable(khr::shader_clock::NAME) {
        features = features.push_next(&mut clock);
    }
    if enable(khr::shader_maximal_reconvergence::NAME) {
        features = features.push_next(&mut reconvergence);
    }
    let has_mesh = enable(ext::mesh_shader::NAME);
    // The other mesh features need further extensions.
    if has_mesh {
        let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut mesh);
        // SAFETY: as above.
        unsafe { instance.get_physical_device_features2(physical, &mut query) };
    }
    let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT {
        mesh_shader: mesh.mesh_shader,
        task_shader: mesh.task_shader,
        ..Default::default()
    };
    // SAFETY: as above.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    // The layer checks no access that robustness makes legal.
    if scrutiny == Scrutiny::Accesses {
        features.features.robust_buffer_access = vk::FALSE;
    }
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut features);
    if has_mesh {
        info = info.push_next(&mut mesh);
    }
    // SAFETY: as above.
    let device = unsafe { instance.create_device(physical, &info, None) }.context("cannot open the Vulkan device")?;
    Ok((device, has_mesh))
}

impl Instance {
    fn new(options: &Options, scrutiny: Scrutiny) -> Result<Self> {
        // SAFETY: the libraries are a Vulkan loader and driver, which stay loaded as long as the instance.
        unsafe {
            let loader = match &options.lavapipe {
                Some(directory) => ash::Entry::load_from(directory.join("lib/libvulkan.so.1")),
                None => ash::Entry::load(),
            }
            .context("cannot load the Vulkan loader")?;
            let driver = options.lavapipe.as_ref().map(|directory| directory.join("lib/libvulkan_lvp.so"));
            let driver =
                driver.map(|path| libloading::Library::new(path)).transpose().context("cannot load lavapipe")?;

            let application = vk::ApplicationInfo::default().api_version(vk::make_api_version(0, 1, 4, 0));
            let mut info = vk::InstanceCreateInfo::default().application_info(&application);
            let (mut extensions, mut layers) = (Vec::new(), Vec::new());

            let mut drivers = [vk::DirectDriverLoadingInfoLUNARG::default()];
            if let Some(driver) = &driver {
                drivers[0].pfn_get_instance_proc_addr = Some(*driver.get(b"vk_icdGetInstanceProcAddr\0")?);
            }
            let mut only_these_drivers = vk::DirectDriverLoadingListLUNARG::default()
                .mode(vk::DirectDriverLoadingModeLUNARG::EXCLUSIVE)
                .drivers(&drivers);
            if driver.is_some() {
                extensions.push(ash::lunarg::direct_driver_loading::NAME.as_ptr());
                info = info.push_next(&mut only_these_drivers);
            }
            let mut enabled = vec![vk::ValidationFeatureEnableEXT::DEBUG_PRINTF];
            enabled.extend((scrutiny == Scrutiny::Accesses).then_some(vk::ValidationFeatureEnableEXT::GPU_ASSISTED));
            let mut printf = vk::ValidationFeaturesEXT::default().enabled_validation_features(&enabled);
            let verbose = vk::Bool32::from(scrutiny == Scrutiny::Verbose);
            let settings = [
                layer_setting(c"printf_buffer_size", vk::LayerSettingTypeEXT::UINT32, &PRINTED_BYTES),
                layer_setting(c"printf_verbose", vk::LayerSettingTypeEXT::BOOL32, &verbose),
            ];
            let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
            let log = Box::<Mutex<Log>>::default();
            let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::INFO | Severity::WARNING | Severity::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(record_message))
                .user_data((&raw const *log).cast_mut().cast());
            // Without a listener from the start, the layer prints its settings.
            let mut early_listener = listener;
            if options.validate {
                layers.push(VALIDATION_LAYER.as_ptr());
                extensions.push(ext::debug_utils::NAME.as_ptr());
                info = info.push_next(&mut printf).push_next(&mut settings).push_next(&mut early_listener);
            }
            let info = info.enabled_extension_names(&extensions).enabled_layer_names(&layers);
            let handle = loader.create_instance(&info, None).context("cannot start Vulkan")?;

            let mut this = Self { handle, messenger: None, log, scrutiny, loader, _driver: driver };
            if options.validate {
                this.messenger = Some(this.debug_utils().create_debug_utils_messenger(&listener, None)?);
            }
            Ok(this)
        }
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.loader, &self.handle)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device is gone, and the libraries are unloaded only after this.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.handle.destroy_instance(None);
        }
    }
}

fn layer_setting<'a>(name: &'a CStr, ty: vk::LayerSettingTypeEXT, value: &'a u32) -> vk::LayerSettingEXT<'a> {
    // ash's `values` would count bytes.
    let setting = vk::LayerSettingEXT { value_count: 1, p_values: (&raw const *value).cast(), ..Default::default() };
    setting.layer_name(VALIDATION_LAYER).setting_name(name).ty(ty)
}

unsafe extern "system" fn record_message(
    severity: Severity,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer to the `Log` that outlives the messenger.
    let (id, message, log) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast::<Mutex<Log>>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    if let Ok(mut log) = log.lock() {
        if severity == Severity::ERROR {
            log.errors.push(message);
        } else if id.is_some_and(|id| id.to_string_lossy().contains("DEBUG-PRINTF")) {
            // The layer starts with the name of the call that submitted the shader.
            log.printed.push(message.split_once("DebugPrintf:\n").map_or(&*message, |(_, text)| text).to_owned());
        }
    }
    vk::FALSE
}
